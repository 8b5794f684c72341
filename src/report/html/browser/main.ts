import type { ReportEpisode } from '../../story/types.js'
import { openEpisode } from './detail.js'
import { setUpList } from './list.js'
import { startPage, unpack } from './navigation.js'

const pairs = await unpack<[ReportEpisode, Partial<ReportEpisode>][]>()
const episodes = pairs.map(([entry, story]) => Object.assign(entry, story))

startPage({
  names: { section: 'episodes', itemKey: 'scenario' },
  showList: setUpList(episodes),
  openItem: (link) => openEpisode(episodes, link),
})
